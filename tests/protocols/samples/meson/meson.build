project('tiny', 'c', version: '1.0.0')
library('tiny', 'tiny.c')
