# The shipped model `base`: the same on DINOv2-B, whose features cost more, so it has fewer views.
_base_ = ["cisnet_dinov2-s_camo-518.py"]

model = dict(
    backbone=dict(model_name="vit_base_patch14_dinov2.lvd142m"), neck=dict(in_channels=4 * 768)
)

train_pipeline = _base_.train_pipeline
train_pipeline[2].views = _base_.views[:4]
train_dataloader = dict(dataset=dict(pipeline=train_pipeline))
train_cfg = dict(max_epochs=16)
