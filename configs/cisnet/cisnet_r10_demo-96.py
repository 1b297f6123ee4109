# What `cisnet demo` trains on its generated images. It downloads nothing.
_base_ = [
    "../_base_/models/r18.py",
    "../_base_/datasets/cod.py",
    "../_base_/schedules/one_cycle_12e.py",
    "../_base_/default_runtime.py",
]

model = dict(
    backbone=dict(model_name="resnet10t", init_cfg=None),
    decode_head=dict(type="CISNetHead", channels=32),
)

train_pipeline, test_pipeline = _base_.train_pipeline, _base_.test_pipeline
tta_pipeline = _base_.tta_pipeline
train_pipeline[2].scale = test_pipeline[1].scale = size = (96, 96)
tta_pipeline[1].transforms[0] = [test_pipeline[1]]

train_dataloader = dict(
    batch_size=8, num_workers=0, dataset=dict(sets=["Demo"], pipeline=train_pipeline)
)
test_dataloader = dict(num_workers=0, dataset=dict(sets=["Demo"], pipeline=test_pipeline))
optim_wrapper = dict(optimizer=dict(lr=3e-3))
train_cfg = dict(max_epochs=6)
