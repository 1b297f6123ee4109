# Table 2, No. 4: neighbouring levels, square kernels.
_base_ = ["../cisnet_pvtv2-b2_704.py"]

model = dict(decode_head=dict(pairing="adjacent", kernels=[(3, 3), (5, 5)]))
