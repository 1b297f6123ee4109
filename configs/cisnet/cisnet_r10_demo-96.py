# What `cisnet demo` trains on its generated images. It downloads nothing.
_base_ = [
    "../_base_/models/r18.py",
    "../_base_/datasets/cod.py",
    "../_base_/schedules/one_cycle_12e.py",
    "../_base_/default_runtime.py",
]

from cisnet_mmseg import set_size

set_size(_base_, 96, tta=[96])
model = dict(
    backbone=dict(model_name="resnet10t", init_cfg=None),
    decode_head=dict(type="CISNetHead", channels=32),
)

train_dataloader = dict(batch_size=8, num_workers=0, dataset=dict(sets=["Demo"]))
test_dataloader = dict(num_workers=0, dataset=dict(sets=["Demo"]))
optim_wrapper = dict(optimizer=dict(lr=3e-3))
train_cfg = dict(max_epochs=6)
