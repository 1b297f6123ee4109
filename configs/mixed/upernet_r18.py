# UPerNet's head, with two channels, as a baseline.
_base_ = ["../cisnet/cisnet_r18_camo-256.py"]

model = dict(
    decode_head=dict(
        type="UPerHead",
        in_index=[0, 1, 2, 3],
        channels=128,
        out_channels=2,
        norm_cfg=dict(type="BN"),
    )
)
# Its pyramid pooling normalises a 1 x 1 map, which a last batch of one cannot do.
train_dataloader = dict(drop_last=True)
