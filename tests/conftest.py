import os

from support import ROOT

# The tests choose their own settings, and leave the user's cache alone.
for name in list(os.environ):
    if name.startswith("TORCHADA_") or name.endswith("_VISIBLE_DEVICES"):
        del os.environ[name]
os.environ["TORCHADA_CACHE_DIR"] = str(ROOT / "build/cache")
os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(ROOT / "build/cache/inductor")
os.environ["OMP_NUM_THREADS"] = "1"
