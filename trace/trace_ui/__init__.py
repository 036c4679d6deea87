"""Replay a web UI under a virtual clock and find the bugs between screenshots."""
