"""Screening many parcels or proposals, block by block."""
