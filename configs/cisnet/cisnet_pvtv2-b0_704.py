_base_ = ["cisnet_pvtv2-b2_704.py"]

model = dict(
    backbone=dict(model_name="pvt_v2_b0"), decode_head=dict(in_channels=[32, 64, 160, 256])
)
