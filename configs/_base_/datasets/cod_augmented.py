# The standard protocol at 384, with the augmentation that COD models commonly use.
_base_ = ["cod.py"]

size = (384, 384)

geometry = [
    dict(type="RandomFlip", prob=0.5),
    dict(type="RandomBorderCrop", border=30),
    # The corners that a rotation adds get the ignore label, which no loss counts.
    dict(type="RandomRotate", prob=0.2, degree=15, seg_pad_val=255),
]
colour = [dict(type="RandomEnhance")]

load, load_mask, resize, pack = _base_.train_pipeline
train_pipeline = [load, load_mask, *geometry, dict(resize, scale=size), *colour, pack]
test_pipeline = [load, dict(resize, type="Resize", scale=size), load_mask, pack]
tta_pipeline = _base_.tta_pipeline
tta_pipeline[1].transforms[0] = [dict(test_pipeline[1], scale=(s, s)) for s in (288, 384, 480)]
del load, load_mask, resize, pack

train_dataloader = dict(dataset=dict(pipeline=train_pipeline))
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))
