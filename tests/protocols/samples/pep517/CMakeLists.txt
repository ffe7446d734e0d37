cmake_minimum_required(VERSION 3.21)
project(tiny C)
add_library(tiny SHARED tiny.c)
install(TARGETS tiny DESTINATION .)
