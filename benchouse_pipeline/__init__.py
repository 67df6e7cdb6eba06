"""Benchouse: is an analytics agent right, and why is it wrong?"""
