"""Plays games of Tanks with exact answers, and photographs them."""
