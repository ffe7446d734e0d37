/* The native methods of com.example.dotq.Dotq. */
#include <jni.h>

#include "dotq.h"

JNIEXPORT jint JNICALL Java_com_example_dotq_Dotq_dot(JNIEnv *env, jclass type, jbyteArray a, jbyteArray b) {
    (void)type;
    if (!a || !b || (*env)->GetArrayLength(env, a) != (*env)->GetArrayLength(env, b)) {
        jclass error = (*env)->FindClass(env, "java/lang/IllegalArgumentException");
        return error ? (*env)->ThrowNew(env, error, "expected two arrays of one length") : 0;
    }
    jbyte *left = (*env)->GetByteArrayElements(env, a, NULL);
    jbyte *right = left ? (*env)->GetByteArrayElements(env, b, NULL) : NULL;
    jint sum = right ? dotq_dot(left, right, (size_t)(*env)->GetArrayLength(env, a)) : 0;
    if (right) (*env)->ReleaseByteArrayElements(env, b, right, JNI_ABORT);
    if (left) (*env)->ReleaseByteArrayElements(env, a, left, JNI_ABORT);
    return sum;
}

JNIEXPORT jstring JNICALL Java_com_example_dotq_Dotq_backend(JNIEnv *env, jclass type) {
    (void)type;
    return (*env)->NewStringUTF(env, dotq_backend());
}
