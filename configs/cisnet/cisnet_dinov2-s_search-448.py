# The shipped model `small`: a neck, a head and a check on a frozen DINOv2-S, used with the search.
_base_ = [
    "../_base_/models/dinov2-s.py",
    "../_base_/datasets/camo_search.py",
    "../_base_/schedules/one_cycle_12e.py",
    "../_base_/default_runtime.py",
]

model = dict(
    backbone=dict(img_size=448, class_token=True),
    presence_head=dict(type="PresenceHead", in_channels=2 * 384, calibration=(1.3, 0.13, -0.25)),
    test_cfg=dict(search="normal"),
)

default_hooks = dict(features=dict(type="FeatureCacheHook", max_gb=16))
optim_wrapper = dict(optimizer=dict(lr=5e-3))
train_cfg = dict(max_epochs=32, val_interval=8)
