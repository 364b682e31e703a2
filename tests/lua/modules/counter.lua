module(..., package.seeall)
loads = (_G.loads or 0) + 1
_G.loads = loads
