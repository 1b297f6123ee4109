# `small` on the field's 4,040 training images, and on no others. It has not been run.
_base_ = ["cisnet_dinov2-s_search-448.py"]

train_dataloader = dict(dataset=dict(sets=["CAMO", "COD10K"], scenes=0, holdout=0.0, exclude=[]))
default_hooks = dict(features=dict(max_gb=64))
