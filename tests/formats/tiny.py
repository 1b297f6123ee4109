# The model of the stored files beside this one. They were trained on generated scenes.
_base_ = ["../../configs/cisnet/cisnet_r10_demo-96.py"]

model = dict(
    precision="float32",
    backbone=dict(_delete_=True, type="ResNet", depth=18, stem_channels=2, base_channels=1),
    decode_head=dict(in_channels=[1, 2, 4, 8], channels=4, num_heads=1, rounds=1, kernels=[(1, 3)]),
)
train_dataloader = dict(dataset=dict(indices=16))
train_cfg = dict(max_epochs=2)
