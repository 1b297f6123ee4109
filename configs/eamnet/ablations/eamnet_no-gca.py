# Without any GCA.
_base_ = ["../eamnet_res2net50_384.py"]

model = dict(decode_head=dict(mask_gca=False, edge_gca=False))
