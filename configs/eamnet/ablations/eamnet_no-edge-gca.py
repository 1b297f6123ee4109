# Without the edge branch's GCAs.
_base_ = ["../eamnet_res2net50_384.py"]

model = dict(decode_head=dict(edge_gca=False))
