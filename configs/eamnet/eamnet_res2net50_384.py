# The paper's recipe.
_base_ = [
    "../_base_/models/r18.py",
    "../_base_/datasets/cod_augmented.py",
    "../_base_/schedules/adamw_100e.py",
    "../_base_/default_runtime.py",
]

model = dict(
    backbone=dict(model_name="res2net50d"),
    decode_head=dict(
        type="EAMNetHead",
        in_channels=[256, 512, 1024, 2048],
        loss_decode=dict(type="StructureLoss"),
        loss_edge=dict(type="EdgeDiceLoss", kernel=3),
    ),
)
train_dataloader = dict(batch_size=24, num_workers=4)
optim_wrapper = dict(optimizer=dict(lr=5e-5))
param_scheduler = [dict(type="MultiStepLR", milestones=[50], gamma=0.1)]
