{command: [cc, -shared, -fPIC, tiny.c, -o, "{out}/libtiny.so"]}
