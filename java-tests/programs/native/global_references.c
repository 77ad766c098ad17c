/* The native method of GrowingResources, which can forget to delete a JNI global reference. */
#include <jni.h>

JNIEXPORT void JNICALL Java_GrowingResources_callBack(JNIEnv *env, jclass owner, jobject callback, jboolean deletes) {
    jobject reference = (*env)->NewGlobalRef(env, callback);
    if (deletes) {
        (*env)->DeleteGlobalRef(env, reference);
    }
}
