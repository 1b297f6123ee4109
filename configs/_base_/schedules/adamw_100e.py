# CISNet's schedule: a constant rate.
optim_wrapper = dict(
    type="OptimWrapper",
    constructor="FusedOptimWrapperConstructor",
    optimizer=dict(type="AdamW", lr=2e-5, weight_decay=1e-4),
    clip_grad=dict(type="value", clip_value=0.5),
)
param_scheduler = []
train_cfg = dict(type="EpochBasedTrainLoop", max_epochs=100, val_interval=1)
