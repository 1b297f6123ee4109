# CAMO alone at 256, for a CPU. It leaves out the colour changes.
_base_ = ["cod_augmented.py"]

size = (256, 256)

load, load_mask, *_, pack = _base_.train_pipeline
resize = dict(type="Resize", scale=size, keep_ratio=False)
train_pipeline = [load, load_mask, *_base_.geometry, dict(resize, type="CentredResize"), pack]
test_pipeline = [load, resize, load_mask, pack]
tta_pipeline = _base_.tta_pipeline
tta_pipeline[1].transforms[0] = [dict(resize, scale=(s, s)) for s in (192, 256, 320)]
del load, load_mask, _, resize, pack

# On a CPU the model needs every core, so the loaders get processes only beside a GPU.
workers_on_gpu = 4
train_dataloader = dict(
    batch_size=8, num_workers=0, dataset=dict(sets=["CAMO"], pipeline=train_pipeline)
)
test_dataloader = dict(num_workers=0, dataset=dict(sets=["CAMO"], pipeline=test_pipeline))
