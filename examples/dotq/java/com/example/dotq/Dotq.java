package com.example.dotq;

/** Dot products of int8 vectors. */
public final class Dotq {
    static {
        NativeLoader.load();
    }

    private Dotq() {}

    /**
     * Multiplies two vectors.
     *
     * @param a a vector
     * @param b a vector of the same length
     * @return the sum of the products of their elements
     */
    public static native int dot(byte[] a, byte[] b);

    /**
     * Tells what does the work.
     *
     * @return a name such as {@code cpu}, {@code cpu-avx2} or {@code opencl}
     */
    public static native String backend();
}
