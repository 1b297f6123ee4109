# What `cisnet train small --load-from WEIGHTS --images DIR` changes in the model's own recipe.
views = [
    dict(),
    dict(of="object", flip=True),
    dict(flip=True, zoom=(0.6, 1.4), aspect=1.4, rotate=180),
    dict(of="object", rotate=180, far=0.3),
    dict(of="distractor"),
    dict(flip=True, zoom=(0.35, 0.9), aspect=1.4, rotate=25),
]
train_pipeline = [dict(type="SearchViews", size=336, views=views), dict(type="PackSegInputs")]
train_dataloader = dict(
    batch_size=4, sampler=dict(type="FineTuneSampler"), dataset=dict(pipeline=train_pipeline)
)
optim_wrapper = dict(
    optimizer=dict(lr=4e-3, betas=(0.9, 0.99), weight_decay=0.0),
    clip_grad=dict(_delete_=True, max_norm=1.0),
)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.05, by_epoch=False, end=10),
    dict(type="CosineAnnealingLR", convert_to_iter_based=True),
]
train_cfg = dict(max_epochs=32, val_interval=10**6)  # it validates after the last epoch alone
default_hooks = dict(fine_tune=dict(type="FineTuneHook"), checkpoint=dict(min_seconds=60))
