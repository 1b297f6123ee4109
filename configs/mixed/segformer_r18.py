# SegFormer's head, with one channel, as a baseline.
_base_ = ["../cisnet/cisnet_r18_camo-256.py"]

model = dict(
    decode_head=dict(
        type="SegformerHead",
        in_index=[0, 1, 2, 3],
        channels=128,
        out_channels=1,
        threshold=0.5,
        norm_cfg=dict(type="BN"),
    )
)
