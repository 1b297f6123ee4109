# Table 4, No. 11.
_base_ = ["../cisnet_pvtv2-b2_704.py"]

model = dict(decode_head=dict(channels=256))
