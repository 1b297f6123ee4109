# The shipped model `large`, on DINOv2-L. cisnet_dinov2-l_from-base-448.py trained its weights.
_base_ = ["cisnet_dinov2-b_search-448.py"]

model = dict(
    backbone=dict(model_name="vit_large_patch14_dinov2.lvd142m", blocks=(12, 18, 22, 24)),
    presence_head=dict(calibration=(1.0, 0.1, 0.25)),
)
