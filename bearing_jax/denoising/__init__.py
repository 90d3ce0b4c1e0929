"""Denoising: search for K and alpha, decompose, select, reconstruct."""
