import os

# NumPy's and torch's threads spin while they wait for each other, which halves their speed while other tests run.
# It is read on import, so it is set here, ahead of conftest.py.
os.environ.setdefault("OMP_NUM_THREADS", "1")
