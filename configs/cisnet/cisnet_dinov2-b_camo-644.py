# The recipe for one look with DINOv2-B, a wider neck, and tests at 644.
_base_ = ["cisnet_dinov2-s_camo-518.py"]

model = dict(
    backbone=dict(model_name="vit_base_patch14_dinov2.lvd142m", img_size=644),
    neck=dict(in_channels=4 * 768, width=256),
)

test_pipeline, tta_pipeline = _base_.test_pipeline, _base_.tta_pipeline
test_pipeline[1].scale = size = (644, 644)
tta_pipeline[1].transforms[0] = [dict(test_pipeline[1], scale=(s, s)) for s in (574, 644, 714)]
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))
