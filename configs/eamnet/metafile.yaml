# No weights are published. Measured scores are in docs/models.md.
Collections:
  - Name: EAMNet
    License: Apache License 2.0
    Metadata:
      Training Data: [CAMO, COD10K]
    Paper:
      Title: Edge-Aware Mirror Network for Camouflaged Object Detection
      URL: https://arxiv.org/abs/2307.03932
    README: README.md
    Frameworks: [PyTorch]
Models:
  - Name: eamnet_pvtv2-b2_384
    In Collection: EAMNet
    Config: configs/eamnet/eamnet_pvtv2-b2_384.py
  - Name: eamnet_r18_camo-256
    In Collection: EAMNet
    Config: configs/eamnet/eamnet_r18_camo-256.py
  - Name: eamnet_res2net50_384
    In Collection: EAMNet
    Config: configs/eamnet/eamnet_res2net50_384.py
  - Name: eamnet_no-edge-gca
    In Collection: EAMNet
    Config: configs/eamnet/ablations/eamnet_no-edge-gca.py
  - Name: eamnet_no-gca
    In Collection: EAMNet
    Config: configs/eamnet/ablations/eamnet_no-gca.py
  - Name: eamnet_no-mask-gca
    In Collection: EAMNet
    Config: configs/eamnet/ablations/eamnet_no-mask-gca.py
