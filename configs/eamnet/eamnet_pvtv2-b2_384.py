_base_ = ["eamnet_res2net50_384.py"]

model = dict(
    backbone=dict(model_name="pvt_v2_b2", out_indices=(0, 1, 2, 3), drop_path_rate=0.1),
    decode_head=dict(in_channels=[64, 128, 320, 512]),
)
