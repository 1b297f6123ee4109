# Table 2, No. 5: square kernels.
_base_ = ["short_full.py"]

model = dict(decode_head=dict(kernels=[(3, 3), (5, 5)]))
