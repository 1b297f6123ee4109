Import:
  - configs/cisnet/metafile.yaml
  - configs/eamnet/metafile.yaml
