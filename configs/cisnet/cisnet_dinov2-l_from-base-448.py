# How the weights of `large` were trained on a CPU, which has time for two views of each image.
# They start as `base`'s, except in the three layers that read the tokens, whose shapes differ.
_base_ = ["cisnet_dinov2-l_search-448.py"]

from cisnet_mmseg import find_checkpoint

model = dict(init_cfg=dict(type="Pretrained", checkpoint=find_checkpoint("base")))
licence = "Non-commercial use only, like CAMO (reportedly CC BY-NC-SA 4.0) and BSDS500"

views = [
    dict(),
    dict(of="object", flip=True, far=0.2),
    dict(of="distractor", night=0.2, far=0.1),
    dict(flip=True, zoom=(0.7, 1.3), aspect=1.3, rotate=15, night=0.15),
    dict(of="collage", night=0.2),
    dict(of="object", rotate=25, night=0.25, far=0.3),
    dict(of="background", flip=True, night=0.25),
    dict(flip=True),
    dict(of="object"),
    dict(of="collage", flip=True, far=0.1),
]
train_pipeline = _base_.train_pipeline
train_pipeline[0].update(views=views, each=2)
train_dataloader = dict(dataset=dict(pipeline=train_pipeline))
optim_wrapper = dict(optimizer=dict(lr=3e-3))
train_cfg = dict(max_epochs=6, val_interval=6)
