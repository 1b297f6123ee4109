# Table 3, No. 6: an addition and a convolution for EGA.
_base_ = ["../cisnet_pvtv2-b2_704.py"]

model = dict(decode_head=dict(fusion="add"))
