# Table 2, No. 5: square kernels.
_base_ = ["../cisnet_pvtv2-b2_704.py"]

model = dict(decode_head=dict(kernels=[(3, 3), (5, 5)]))
