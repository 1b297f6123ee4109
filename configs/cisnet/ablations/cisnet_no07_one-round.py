# Table 3, No. 7: one round of subtraction.
_base_ = ["../cisnet_pvtv2-b2_704.py"]

model = dict(decode_head=dict(rounds=1))
