# Training on CAMO alone at 256, for a CPU. It leaves out the colour changes.
_base_ = ["cod_augmented.py"]

from cisnet_mmseg import set_size

set_size(_base_, 256)

load, load_mask, resize, pack = (_base_.train_pipeline[i] for i in (0, 1, -3, -1))
train_pipeline = [load, load_mask, *_base_.geometry, resize, pack]
del load, load_mask, resize, pack

# On a CPU the model needs every core, so the loaders get processes only beside a GPU.
workers_on_gpu = 4
train_dataloader = dict(
    batch_size=8, num_workers=0, dataset=dict(sets=["CAMO"], pipeline=train_pipeline)
)
test_dataloader = dict(num_workers=0)
