# Training on CAMO alone, for a frozen backbone: a few fixed views at 448, and tests at 518.
# The larger test size scores better on held-out images, and costs training nothing.
_base_ = ["cod.py"]

size = (518, 518)

views = [
    dict(),
    dict(flip=True, zoom=(0.9, 1.5), aspect=1.4, rotate=25),
    dict(zoom=(0.3, 0.7), aspect=1.4, rotate=15),
    dict(flip=True, zoom=(0.6, 1.0), aspect=1.4, rotate=90),
    dict(zoom=(1.0, 1.6), aspect=1.4, rotate=180),
]

load, load_mask, _, pack = _base_.train_pipeline
# Pillow's filter widens as it shrinks, so a large photo's texture does not alias.
resize = dict(type="Resize", scale=size, backend="pillow", interpolation="bicubic")
train_pipeline = [load, load_mask, dict(type="FixedViews", size=448, views=views), pack]
test_pipeline = [load, resize, load_mask, pack]
tta_pipeline = _base_.tta_pipeline
tta_pipeline[1].transforms[0] = [dict(resize, scale=(s, s)) for s in (448, 518, 588)]
del load, load_mask, _, resize, pack

# On a CPU the model needs every core, so the loaders get processes only beside a GPU.
workers_on_gpu = 4
train_dataloader = dict(
    batch_size=8, num_workers=0, dataset=dict(sets=["CAMO"], pipeline=train_pipeline)
)
test_dataloader = dict(num_workers=0, dataset=dict(pipeline=test_pipeline))
