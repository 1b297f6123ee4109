# A short schedule: warm up, then fall along a cosine. It follows train_cfg.max_epochs.
_base_ = ["adamw_100e.py"]

optim_wrapper = dict(optimizer=dict(lr=1e-3, weight_decay=0.05))
param_scheduler = [
    dict(type="LinearLR", start_factor=0.05, by_epoch=False, end=50),
    dict(type="CosineAnnealingLR", convert_to_iter_based=True),
]
train_cfg = dict(max_epochs=12)
