# Table 2, No. 3: neighbouring levels.
_base_ = ["../cisnet_pvtv2-b2_704.py"]

model = dict(decode_head=dict(pairing="adjacent"))
