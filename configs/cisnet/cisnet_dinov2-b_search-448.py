# The shipped model `base`: DINOv2-B, a wider neck, and fewer views and epochs.
_base_ = ["cisnet_dinov2-s_search-448.py"]

model = dict(
    backbone=dict(model_name="vit_base_patch14_dinov2.lvd142m"),
    neck=dict(width=256),
    presence_head=dict(in_channels=None, calibration=(1.1, 0.11, -0.4)),
)

train_pipeline = _base_.train_pipeline
train_pipeline[0].views = train_pipeline[0].views[:7]
train_dataloader = dict(dataset=dict(pipeline=train_pipeline))
train_cfg = dict(max_epochs=20, val_interval=5)
