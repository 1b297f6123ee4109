# The recipe for one look with DINOv2-B, a wider neck, and tests at 644.
_base_ = ["cisnet_dinov2-s_camo-518.py"]

from cisnet_mmseg import set_size

set_size(_base_, 644, train=448, tta=(574, 644, 714))
model = dict(backbone=dict(model_name="vit_base_patch14_dinov2.lvd142m"), neck=dict(width=256))
