# Table 2, No. 1: only the plain difference.
_base_ = ["../cisnet_pvtv2-b2_704.py"]

model = dict(decode_head=dict(kernels=[]))
