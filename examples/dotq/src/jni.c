/* The natives of com.example.dotq.Dotq. */
#include "dotq.h"

/* The JNI specification fixes each function's slot in the JNIEnv table, so no jni.h is needed. */
enum {
    FIND_CLASS = 6,
    THROW_NEW = 14,
    NEW_STRING_UTF = 167,
    GET_ARRAY_LENGTH = 171,
    GET_BYTE_ARRAY_ELEMENTS = 184,
    RELEASE_BYTE_ARRAY_ELEMENTS = 192,
};
enum { JNI_ABORT = 2 };

#ifdef _WIN32
#define JNICALL __stdcall
#else
#define JNICALL
#endif

typedef void (*const *JNIEnv)(void);
typedef void *jobject;

#define JNI(slot, result, ...) ((result(JNICALL *)(JNIEnv *, __VA_ARGS__))(*env)[slot])

static int32_t length_of(JNIEnv *env, jobject array) {
    return JNI(GET_ARRAY_LENGTH, int32_t, jobject)(env, array);
}

static int8_t *borrow(JNIEnv *env, jobject array) {
    return JNI(GET_BYTE_ARRAY_ELEMENTS, int8_t *, jobject, uint8_t *)(env, array, NULL);
}

static void give_back(JNIEnv *env, jobject array, int8_t *bytes) {
    if (bytes) JNI(RELEASE_BYTE_ARRAY_ELEMENTS, void, jobject, int8_t *, int32_t)(env, array, bytes, JNI_ABORT);
}

static int32_t refuse(JNIEnv *env, const char *message) {
    jobject type = JNI(FIND_CLASS, jobject, const char *)(env, "java/lang/IllegalArgumentException");
    return type ? JNI(THROW_NEW, int32_t, jobject, const char *)(env, type, message) : 0;
}

DOTQ_API int32_t JNICALL Java_com_example_dotq_Dotq_dot(JNIEnv *env, jobject type, jobject a, jobject b) {
    (void)type;
    if (!a || !b || length_of(env, a) != length_of(env, b)) return refuse(env, "expected two arrays of one length");
    int8_t *left = borrow(env, a);
    int8_t *right = left ? borrow(env, b) : NULL;
    int32_t sum = right ? dotq_dot(left, right, (size_t)length_of(env, a)) : 0;
    give_back(env, b, right);
    give_back(env, a, left);
    return sum;
}

DOTQ_API jobject JNICALL Java_com_example_dotq_Dotq_backend(JNIEnv *env, jobject type) {
    (void)type;
    return JNI(NEW_STRING_UTF, jobject, const char *)(env, dotq_backend());
}
