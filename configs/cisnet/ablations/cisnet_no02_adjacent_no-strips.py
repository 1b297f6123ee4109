# Table 2, No. 2: neighbouring levels, only the plain difference.
_base_ = ["../cisnet_pvtv2-b2_704.py"]

model = dict(decode_head=dict(pairing="adjacent", kernels=[]))
