# Table 2, No. 1: only the plain difference.
_base_ = ["short_full.py"]

model = dict(decode_head=dict(kernels=[]))
