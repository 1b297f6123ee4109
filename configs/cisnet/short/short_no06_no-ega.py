# Table 3, No. 6: an addition and a convolution for EGA.
_base_ = ["short_full.py"]

model = dict(decode_head=dict(fusion="add"))
