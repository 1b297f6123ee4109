# The standard protocol at 384, with the augmentation that COD models commonly use.
_base_ = ["cod.py"]

from cisnet_mmseg import set_size

set_size(_base_, 384)

geometry = [
    dict(type="RandomFlip", prob=0.5),
    dict(type="RandomBorderCrop", border=30),
    # The corners that a rotation adds get the ignore label, which no loss counts.
    dict(type="RandomRotate", prob=0.2, degree=15, seg_pad_val=255),
]
colour = [dict(type="RandomEnhance")]

load, load_mask, resize, pack = _base_.train_pipeline
train_pipeline = [load, load_mask, *geometry, resize, *colour, pack]
del load, load_mask, resize, pack

train_dataloader = dict(dataset=dict(pipeline=train_pipeline))
