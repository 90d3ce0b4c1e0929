"""Signal processing: VMD, envelopes and resampling."""
