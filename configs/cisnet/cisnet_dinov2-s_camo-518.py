# A neck and a head on a frozen DINOv2-S, trained on CAMO alone, for one look with no check.
_base_ = [
    "../_base_/models/dinov2-s.py",
    "../_base_/datasets/camo_views.py",
    "../_base_/schedules/one_cycle_12e.py",
    "../_base_/default_runtime.py",
]

default_hooks = dict(features=dict(type="FeatureCacheHook", max_gb=16))
optim_wrapper = dict(optimizer=dict(lr=5e-3))
train_cfg = dict(max_epochs=32, val_interval=8)
