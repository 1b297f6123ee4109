# The short recipe on which the paper's ablations are tested: a frozen DINOv2-S, and CAMO at 224.
_base_ = ["../cisnet_dinov2-s_camo-518.py"]

from cisnet_mmseg import set_size

set_size(_base_, 224)
model = dict(neck=dict(width=128))

train_pipeline = _base_.train_pipeline
train_pipeline[2].views = train_pipeline[2].views[:2]
# That image is a near-copy of one in the test set.
train_dataloader = dict(dataset=dict(pipeline=train_pipeline, exclude=["CAMO/camourflage_00419"]))
train_cfg = dict(max_epochs=4)
