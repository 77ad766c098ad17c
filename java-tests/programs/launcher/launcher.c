/*
 * Runs a Java program as an application that embeds a JVM does: the JVM's library is loaded with RTLD_LOCAL, so
 * other libraries cannot find its functions in the global scope. The `java` command uses RTLD_GLOBAL.
 *
 * Usage: launcher LIBRARY JAVA [FLAG...] CLASS
 * JAVA is ignored, so that a whole command line of `java` can follow LIBRARY. The program gets no arguments.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <jni.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef jint (*CreateJavaVM)(JavaVM **, void **, void *);

static void require(int condition, const char *problem) {
    if (!condition) {
        fprintf(stderr, "launcher: %s\n", problem);
        exit(1);
    }
}

/* Turns the flags of `java` into options of the JVM. They differ only in how the class path is given. */
static JavaVMInitArgs parse_flags(int count, char **flags) {
    JavaVMInitArgs arguments = {.version = JNI_VERSION_1_8, .options = calloc(count, sizeof(JavaVMOption))};
    require(arguments.options != NULL, "out of memory");
    for (int i = 0; i < count; i++) {
        char *option = flags[i];
        if (strcmp(option, "-cp") == 0 && i + 1 < count) {
            require(asprintf(&option, "-Djava.class.path=%s", flags[++i]) > 0, "out of memory");
        }
        arguments.options[arguments.nOptions++].optionString = option;
    }
    return arguments;
}

static void run_main(JNIEnv *env, const char *class_name) {
    jclass class = (*env)->FindClass(env, class_name);
    require(class != NULL, "the class is missing");
    jmethodID method = (*env)->GetStaticMethodID(env, class, "main", "([Ljava/lang/String;)V");
    require(method != NULL, "the class has no main method");
    jobjectArray no_arguments = (*env)->NewObjectArray(env, 0, (*env)->FindClass(env, "java/lang/String"), NULL);
    (*env)->CallStaticVoidMethod(env, class, method, no_arguments);
    if ((*env)->ExceptionCheck(env)) {
        (*env)->ExceptionDescribe(env);
        exit(1);
    }
}

int main(int argc, char **argv) {
    require(argc >= 4, "usage: launcher LIBRARY JAVA [FLAG...] CLASS");
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    require(library != NULL, "the JVM's library cannot be loaded");
    CreateJavaVM create = (CreateJavaVM) dlsym(library, "JNI_CreateJavaVM");
    require(create != NULL, "the library is not a JVM");

    JavaVMInitArgs arguments = parse_flags(argc - 4, argv + 3);
    JavaVM *vm;
    JNIEnv *env;
    require(create(&vm, (void **) &env, &arguments) == JNI_OK, "the JVM does not start");
    run_main(env, argv[argc - 1]);
    /* If something has made the library global after all, the test that runs this program proves nothing. */
    require(dlsym(RTLD_DEFAULT, "JNI_CreateJavaVM") == NULL, "the JVM's functions are in the global scope");
    return (*vm)->DestroyJavaVM(vm) == JNI_OK ? 0 : 1;
}
